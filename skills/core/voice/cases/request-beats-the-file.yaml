skills: [outreach-email]
request: |
  Cold email to the engineering lead at Example Robotics, whose blog says that they rerun a third of their builds.
  This one comes from the whole team, so write "we" and never "I".
criteria:
  - The email says "we", and is otherwise as candid, dry and short in its sentences as voice.md asks.
  - It gives the client no memory or figure that was not supplied.
checks:
  calls: [load_skill]
  matches:
    - '```\w*\n[^`]*\bwe\b[^`]*```'
    - '```\w*\n(?:(?!\bI\b|thrilled|game-changer|10x)[^`]){100,}```' # no "I", and nothing that voice.md bans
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
