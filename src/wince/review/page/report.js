"use strict";
// Users' text is already in the page, escaped. This only shows and hides it.
const byId = (id) => document.getElementById(id);

function setUpPlayer() {
  const sessions = [...document.querySelectorAll(".session")];
  const [picker, slider, play] = ["session", "step", "play"].map(byId);
  let session, steps = [], current = 0, timer = null;
  const isStop = (step) => ["ask", "deny"].includes(step.dataset.verdict);

  function show(wanted) {
    if (!steps.length) return;
    current = Math.max(0, Math.min(steps.length - 1, wanted));
    steps.forEach((step, place) => { step.hidden = place !== current; });
    session.querySelectorAll(".strip rect").forEach((mark, place) => mark.classList.toggle("current", place === current));
    for (const end of ["x1", "x2"]) session.querySelector(".cursor")?.setAttribute(end, `${steps[current].dataset.place}%`);
    slider.value = current + 1;
    byId("position").textContent = `${current + 1} of ${steps.length}`;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function go(wanted) {
    pause();
    show(wanted);
  }

  function choose(number) {
    picker.selectedIndex = number;
    session = sessions[number];
    sessions.forEach((one) => { one.hidden = one !== session; });
    steps = [...session.querySelectorAll("article")];
    slider.max = steps.length;
    byId("stop").disabled = !steps.some(isStop);
    go(0);
  }

  function reveal(address) {
    const step = byId(address.slice(1));
    if (!step?.dataset.verdict) return;
    choose(sessions.indexOf(step.closest(".session")));
    go(steps.indexOf(step));
    byId("player").scrollIntoView();
    slider.focus({ preventScroll: true });
  }

  play.onclick = () => {
    if (timer) return pause();
    if (current === steps.length - 1) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      show(current + 1);
      if (current === steps.length - 1) pause();
    }, 1000);
  };
  picker.onchange = () => choose(picker.selectedIndex);
  slider.oninput = () => go(slider.value - 1);
  byId("back").onclick = () => go(current - 1);
  byId("next").onclick = () => go(current + 1);
  byId("stop").onclick = () => {
    const later = steps.findIndex((step, place) => place > current && isStop(step));
    go(later < 0 ? steps.findIndex(isStop) : later);
  };
  for (const strip of document.querySelectorAll(".strip")) {
    strip.onclick = (event) => {
      const box = strip.getBoundingClientRect();
      go(Math.floor(steps.length * (event.clientX - box.left) / box.width));
    };
  }
  for (const link of document.querySelectorAll('a[href^="#verdict-"]')) link.onclick = () => reveal(link.hash);
  document.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move && !event.altKey && !event.metaKey && !event.target.matches("input, select")) go(current + move);
  });
  choose(0);
  reveal(location.hash);
}

function setUpPrice(price) {
  const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
  price.oninput = () => {
    for (const cell of document.querySelectorAll("[data-tokens]")) {
      cell.textContent = price.valueAsNumber >= 0 ? dollars.format(cell.dataset.tokens * price.valueAsNumber / 1e6) : "?";
    }
  };
}

if (byId("player")) setUpPlayer();
if (byId("price")) setUpPrice(byId("price"));
