skills: [linkedin-post]
request: I want a LinkedIn post saying that we raised a seed round. Will my readers stop for it? Score it honestly first.
criteria:
  - It scores the idea under 7, because these readers scroll past funding news.
  - It offers an angle nearer to the reader's problem or asks for one, and invents no amount or investor.
checks:
  calls: [load_skill]
  contains: [Problem, Proof]
recording:
  - tool: recall
    result: Nothing found.
client_files:
  voice.md: |
    A founder talking to another engineer: first person singular, candid, a little dry. Short sentences.
    American spelling, no emoji or hashtags. Never "thrilled", "game-changer" or "10x".
    Like this: "I retried that test for a year. It was right the whole time."
  icp.md: |
    Engineering leads at startups with 10 to 60 developers, who get the blame for slow releases.
    Annoyed by builds that pass on the second try. They read postmortems and real numbers, and scroll past funding news.
  positioning.md: |
    Flakeproof, a fictional startup, finds flaky tests and names the commit that made them so.
    May be quoted: set-up is one line of CI configuration. Never claim that it fixes tests by itself.
