// Unsaved masks, kept in the browser. A mask can be larger than localStorage allows.

const STORE = "drafts";

const resultOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

const opening = indexedDB.open("labelpond-masks");
opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
const database = resultOf(opening);

async function transact(mode, act) {
  const transaction = (await database).transaction(STORE, mode);
  const request = act(transaction.objectStore(STORE));
  transaction.commit();
  return resultOf(request);
}

export const readDraft = (key) => transact("readonly", (store) => store.get(key));
export const writeDraft = (key, draft) => transact("readwrite", (store) => (draft ? store.put(draft, key) : store.delete(key)));
