from pathlib import Path

OUTBOX = Path(__file__).parents[2] / "static/outbox.js"
SEND = """async () => {
  const { Outbox } = await import("/outbox.js");
  const wait = setTimeout, kept = [];
  window.setTimeout = (retry) => wait(retry);
  return new Promise((resolve) => {
    const outbox = new Outbox("/api/", 1, {
      stalled: () => kept.push(outbox.entries.length),
      refused: () => resolve("dropped"),
      answered: () => resolve([kept, outbox.entries.length]),
    });
    outbox.add("votes/", { item: 1 });
  });
}"""


def test_a_vote_is_kept_and_sent_again_after_any_answer_that_is_not_mandrams_own_yes_or_no(browser):
    answers = [(status, '{"detail": "not now"}') for status in (503, 500, 429, 401, 403)]
    answers += [(502, "<p>a proxy"), (400, "<p>a proxy"), (200, "<p>a hotel's sign-in page"), (200, '{"items": []}')]
    sent, page = [], browser.person()

    def answer(route):
        status, body = answers[len(sent)]
        sent.append(route.request.post_data)
        route.fulfill(status=status, body=body)

    page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=""))
    page.route("**/outbox.js", lambda route: route.fulfill(path=OUTBOX))
    page.route("**/votes/", answer)
    page.goto("http://localhost/")
    assert page.evaluate(SEND) == [[1] * 8, 0]
    assert (len(sent), len(set(sent))) == (9, 1)
