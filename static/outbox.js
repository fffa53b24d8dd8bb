// Votes wait here until the server has them, through reloads, lost connections and expired logins.
// An entry has ids, label keys and the annotator's own note, never a comment's text.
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
      this.stalled(error.status);
      setTimeout(() => this.flush(), (this.#wait = Math.min(this.#wait * 2, 8000)));
    } finally {
      this.#sending = false;
    }
  }

  // Rejects with the server's `detail` if it refused, and without one if it could not be asked.
  async ask(route, body) {
    const response = await fetch(this.api + route, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": document.cookie.match(/csrftoken=([^;]+)/)?.[1] },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(20000),
    });
    if (response.ok) return response.json();
    const { detail } = [400, 409].includes(response.status) ? await response.json() : {};
    throw Object.assign(new Error(detail), { detail, status: response.status });
  }

  // True if the server answered with comments, and false if it refused the entry for good.
  async #send({ route, body }) {
    const outcome = await this.ask(route, body).catch((error) => {
      if (error.detail && body.request_id) return error;
      throw error;
    });
    this.entries = this.entries.filter((entry) => entry.body.request_id !== body.request_id);
    if (outcome.detail) this.refused(outcome.detail);
    else this.answered(outcome);
    return !outcome.detail;
  }
}
