// Lists files as {path, file}, in the same order however they were picked, so that uploads resume.

const isHidden = (name) => name.startsWith(".");
const inOrder = (files) => files.sort((a, b) => (a.path < b.path ? -1 : 1));

export function chosenFiles(input) {
  const files = Array.from(input.files, (file) => ({ path: file.webkitRelativePath || file.name, file }));
  return inOrder(files.filter(({ path }) => !path.split("/").some(isHidden)));
}

export async function droppedFiles(transfer) {
  const entries = Array.from(transfer.items, (item) => item.webkitGetAsEntry()).filter(Boolean);
  return inOrder(await filesIn(entries));
}

async function filesIn(entries) {
  const found = entries.filter(({ name }) => !isHidden(name)).map(async (entry) => {
    if (entry.isDirectory) return filesIn(await children(entry));
    return { path: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) };
  });
  return (await Promise.all(found)).flat();
}

// A reader hands over a hundred entries at a time.
async function children(folder) {
  const reader = folder.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) entries.push(...batch);
  return entries;
}
