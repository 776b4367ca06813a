// The budget fields: a slider beside each on the plane, and the proposals in the scene's form.
for (const box of document.querySelectorAll(".ms-slider")) {
  const [slider, field] = box.querySelectorAll("input");
  const [least, most] = [Number(box.dataset.least), Number(box.dataset.most)];
  // The scale is logarithmic: 0.01 and 0.02 differ as much as 1 and 2.
  const follow = () => {
    const value = Number(field.value || box.dataset.automatic.replace("inf", "Infinity"));
    slider.value = Math.log(Math.min(Math.max(value, least), most) / least) / Math.log(most / least);
  };
  slider.addEventListener("input", () => {
    field.value = Number((least * (most / least) ** slider.value).toPrecision(2));
    slider.ariaValueText = field.value;
  });
  field.addEventListener("input", follow);
  follow();
}

document.querySelector("#proposals")?.addEventListener("click", ({ target }) => {
  if (!target.dataset.ham) return;
  target.form.ham_blocked_percent.value = parseFloat(target.dataset.ham);
  target.form.spam_passed_percent.value = parseFloat(target.dataset.spam);
  target.form.dispatchEvent(new Event("input"));
});
