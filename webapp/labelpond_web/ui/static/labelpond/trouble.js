// htmx shows nothing when a request fails. The banner says what happened, so that nothing seems
// saved or up to date when it is not.

const banner = document.querySelector("#trouble");
const GATEWAY_FAULTS = [502, 503, 504];
const UNREACHABLE = "Labelpond cannot be reached.";

function show(text, { canSignIn = false, isAboutPost }) {
  const link = banner.querySelector("a");
  link.hidden = !canSignIn;
  link.search = new URLSearchParams({ next: location.pathname + location.search });
  banner.querySelector("span").textContent = text;
  banner.dataset.about = isAboutPost ? "post" : "get";
  banner.hidden = false;
}

function report({ detail: { xhr, requestConfig } }) {
  const isAboutPost = requestConfig.verb === "post";
  const isExplained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  if (xhr.status === 0 || GATEWAY_FAULTS.includes(xhr.status)) {
    show(`${UNREACHABLE} ${isAboutPost ? "Please try again." : "This page may be out of date."}`, { isAboutPost });
  } else if (isExplained) show(xhr.responseText, { canSignIn: xhr.status === 401, isAboutPost });
  else if (xhr.status === 404) show("This has been deleted, or you are no longer in its project.", { isAboutPost });
  else if (xhr.status === 403) show("Your role in this project does not allow that.", { isAboutPost });
  else show(`That did not go through (${xhr.status}). Please try again.`, { isAboutPost });
}

document.addEventListener("htmx:responseError", report);
document.addEventListener("htmx:sendError", report);

// A poll that succeeds does not mean that a failed comment has been saved.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  if (xhr.status < 400 && (requestConfig.verb === "post" || banner.dataset.about === "get")) banner.hidden = true;
});
