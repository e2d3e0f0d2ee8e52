// What `test_forms.py` does within a page. A "form" may also be a button that posts by itself.

const TEXT_BOXES = "textarea, input[type=text], input[type=password], input:not([type])";
const PROMPT = /^(Choose|-|$)|…$/;
const fieldsOf = (form) => [...(form.elements ?? [])];
const actionOf = (form) => new URL(form.getAttribute("hx-post") ?? form.getAttribute("action") ?? "", location);
const buttonOf = (form) => (form.matches("button") ? form : fieldsOf(form).find((each) => each.type === "submit"));

window.confirm = () => true;
// No job runs during the walk, and a poll could reload the page under it.
document.addEventListener("htmx:beforeRequest", (event) => event.target.matches("[hx-trigger*=every]") && event.preventDefault());
window.walk = {
  describe: (form) => ({
    method: form.hasAttribute("hx-post") ? "post" : (form.getAttribute("method") ?? "get"),
    path: actionOf(form).pathname,
    names: fieldsOf(form).map((each) => each.name),
    canBeSent:
      Boolean(buttonOf(form) || form.hasAttribute("data-submit-on-change")) &&
      !fieldsOf(form).some((each) => each.type === "file" && each.required),
    // Each as its name, its value and another value.
    menus: fieldsOf(form)
      .filter((each) => each.matches("select") && each.length > 1)
      .map((menu) => [menu.name, menu.value, [...menu.options].find((each) => !each.selected).value]),
  }),

  // Answers the boxes and menus that ask for it, and names whatever else keeps the form from being sent.
  fill(form) {
    for (const field of fieldsOf(form)) if (field.matches(`:is(${TEXT_BOXES}):invalid`)) field.value = "walked through";
    for (const menu of fieldsOf(form).filter((each) => each.matches("select:invalid"))) {
      if (PROMPT.test(menu.options[0].text)) menu.selectedIndex = 1;
    }
    return fieldsOf(form).filter((each) => each.matches(":invalid:not(fieldset)")).map((each) => each.name);
  },

  // False if the form no longer has that choice.
  choose(form, name, value) {
    const menu = form.elements[name];
    if (menu) menu.value = value;
    return menu?.value === value;
  },

  press(form) {
    window.wasPressed = true;
    if (buttonOf(form)) buttonOf(form).click();
    else form.requestSubmit();
  },

  // A browser merges two clicks in one instant, so these are sent as it would send each.
  async send(form, times) {
    const button = buttonOf(form);
    const body = new URLSearchParams(form === button ? { [button.name]: button.value } : new FormData(form, button));
    const headers = JSON.parse(document.body.getAttribute("hx-headers"));
    const send = () => fetch(actionOf(form), { method: "POST", body, headers, redirect: "manual" });
    await Promise.all(Array.from({ length: times }, send));
  },
};
