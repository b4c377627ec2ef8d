// Sends requests one at a time, in the order in which the user made them, and hands each reply to the listeners.

import { byId } from "./dom.js";
import { send } from "./transport.js";

const listeners = [];
let queue = Promise.resolve();
let waiting = 0;
let timer;

export const onReply = (listener) => listeners.push(listener);

// For a listener: whether the user has asked for more since the request that it is told of.
export const isOvertaken = () => waiting > 1;

export function showTrouble(text) {
  Object.assign(byId("trouble"), { hidden: !text, textContent: text });
}

// Resolves to the reply; to an empty one if there was trouble.
export function ask(action, fields = {}) {
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue.then(async () => {
    let reply = {};
    clearTimeout(timer);
    try {
      reply = await send(action, fields);
      for (const listener of listeners) listener(reply, { action, fields });
      if (action !== "save") showTrouble("");
    } catch (error) {
      showTrouble(error.message);
    }
    const look = reply.state?.next_look ?? null; // a program runs only while the page keeps asking
    waiting -= 1;
    if (look !== null && !waiting) timer = setTimeout(() => ask("wait"), look * 1000);
    document.body.ariaBusy = waiting > 0 || look !== null;
    return reply;
  });
  return queue;
}
