// Shows each of this computer's cameras as a button with its picture.

import { ask } from "./requests.js";

const [list, looking, none, again, template] = ["cameras", "looking", "no-cameras", "look-again", "camera"].map((id) => document.getElementById(id));

function button(camera) {
  const made = template.content.firstElementChild.cloneNode(true);
  made.value = camera.number;
  made.querySelector("b").textContent = camera.name;
  made.querySelector(camera.jpeg ? "span" : "img").remove();
  if (camera.jpeg) made.querySelector("img").src = `data:image/jpeg;base64,${camera.jpeg}`;
  return made;
}

async function look() {
  [looking.hidden, none.hidden, again.disabled] = [false, true, true];
  const cameras = (await ask("/api/cameras")) ?? [];
  list.replaceChildren(...cameras.map(button));
  [looking.hidden, none.hidden, again.disabled] = [true, cameras.length > 0, false];
}

again.addEventListener("click", look);
look();
