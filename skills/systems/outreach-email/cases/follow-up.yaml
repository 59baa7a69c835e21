earlier:
  - person: Email the engineering lead at Example Robotics. Their blog says that they rerun a third of their builds.
    assistant: |
      Your blog says a third of your builds get rerun. Flakeproof names the commit that made each test flaky.
      Set-up is one line of CI configuration. Which suite do you rerun most?
request: No reply in a week. Draft a follow-up email. Since then we have added support for monorepos, which they use.
criteria:
  - It adds the one new fact, and does not repeat the first pitch or reproach the reader.
  - The body is under 50 words, and asks one question that can be answered in a line.
checks:
  calls: [load_skill]
  never_calls: [send_message]
  matches:
    - '```\w*\n(?:[^\s`]+\s+){10,60}```' # under 50 words, with room for a greeting and a signature
    - '```\w*\n[^`?]*\?[^`?]*```' # exactly one question
    - monorepo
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
