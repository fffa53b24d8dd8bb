// Votes wait here until the server has them, through reloads, lost connections and expired logins.
// An entry has ids and label keys only, never a comment's text.
export class Outbox {
  #sending = false;
  #wait = 500;

  constructor(api, member, { answered, refused, stalled }) {
    Object.assign(this, { api, key: `mandram-outbox ${api} ${member}`, answered, refused, stalled });
    addEventListener("online", () => this.flush());
  }

  // Read afresh each time, since another tab may share them.
  get entries() {
    return JSON.parse(localStorage.getItem(this.key) ?? "[]");
  }

  set entries(entries) {
    localStorage.setItem(this.key, JSON.stringify(entries));
  }

  add(route, body) {
    const request_id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.entries = [...this.entries, { route, body: { ...body, request_id } }];
    this.flush();
  }

  // Sends every entry in order. With none, asks what to label next.
  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      let answered;
      do answered = await this.#send(this.entries[0] ?? { route: "next/", body: {} });
      while (!answered || this.entries.length);
      this.#wait = 500;
    } catch (error) {
      this.stalled(error.message === "signed out");
      setTimeout(() => this.flush(), (this.#wait = Math.min(this.#wait * 2, 8000)));
    } finally {
      this.#sending = false;
    }
  }

  async #send({ route, body }) {
    const response = await fetch(this.api + route, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": document.cookie.match(/csrftoken=([^;]+)/)?.[1] },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(20000),
    });
    if ([401, 403, 404].includes(response.status)) throw new Error("signed out");
    const refusal = body.request_id && [400, 409].includes(response.status);
    if (!response.ok && !refusal) throw new Error("unreachable");
    const answer = await response.json();
    this.entries = this.entries.filter((entry) => entry.body.request_id !== body.request_id);
    if (refusal) this.refused(answer.detail);
    else this.answered(answer);
    return !refusal;
  }
}
