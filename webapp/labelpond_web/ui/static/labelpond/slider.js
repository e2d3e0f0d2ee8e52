// The slice slider of a case's page.
const [slider, picture] = ["slider", "slice"].map((id) => document.getElementById(id));

function show() {
  picture.src = new URL(slider.value, picture.src);
  document.querySelector("output[for=slider]").value = slider.value;
  history.replaceState(null, "", `#${slider.value}`);
}

slider.addEventListener("input", show);
if (/^#\d+$/.test(location.hash)) {
  slider.value = location.hash.slice(1);
  show();
}
