// Asking the page's server for something.

/** Posts `fields` as JSON, or without them only asks. Resolves to the answer, which has `error` if it is a refusal. */
export async function request(path, fields) {
  const url = new URL(path, location.href);
  url.searchParams.set("lang", document.documentElement.lang);
  try {
    return await (await fetch(url, fields && { method: "POST", body: JSON.stringify(fields) })).json();
  } catch {
    return { error: document.querySelector("[data-offline]").dataset.offline };
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
