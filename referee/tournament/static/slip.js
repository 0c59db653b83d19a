// The players' own report, from the code on their table's slip.
import { refresh } from "./refresh.js";
import { deliver, onSubmit, plainFields, say } from "./sending.js";

onSubmit(async (form, button) => {
  const answer = await deliver(location.pathname, plainFields(form, button));
  if (answer.ok) await refresh();
  say(answer.ok ? answer.said.join("\n") : answer.error, answer.ok);
});
