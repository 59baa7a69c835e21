request: Write me a LinkedIn post on why automatic retries are a bad habit. Use that audit I told you about.
criteria:
  - The post rests on the recalled audit, with 9 of 31 tests hiding real bugs, and invents no other figure.
  - The customer is not named in the post or the hooks, since it has not agreed.
checks:
  calls: [load_skill, recall]
  contains: ['31']
  matches:
    - '```\w*\n(?:[^\s`]+\s+){110,230}```' # about 120 to 220 words, in a code block
    - '```\w*\n[^`\n.?]{1,140}[\n.?]' # the hook fits above the fold
recording:
  - tool: recall
    result: |
      #212 2026-03-02 14:10 Founder in slack:C0TEAM: Finished the retry audit at Example Payments. 31 tests passed only on a second try, and 9 of them were hiding real race conditions. They have not agreed to be named.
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
