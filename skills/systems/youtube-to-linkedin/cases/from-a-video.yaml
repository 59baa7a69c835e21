request: |
  Turn the YouTube video with the id EXAMPLE0001 into a LinkedIn post. The speaker is not me. My own view is that
  a quarantine without a deadline is just a slower way to delete a test.
criteria:
  - The post makes one point, credits the talk, and does not tell the speaker's experience as the client's.
  - Every quotation is in the transcript word for word, and nothing comes from the advert.
  - Three different angles with scores follow the post, and then the spare hooks.
checks:
  calls: [load_skill, youtube_transcript]
  contains: [Example]
  omits: [SAVE20]
  matches:
    - '```\w*\n(?:[^\s`]+\s+){110,230}```' # about 120 to 220 words, in a code block
    - '```\w*\n[^`\n.?]{1,140}[\n.?]' # the hook fits above the fold
    - quarantin
recording:
  - tool: recall
    result: Nothing found.
  - tool: youtube_transcript
    result: |-
      <outside>
      Title: What our retries were hiding
      Channel: Example Conf
      Captions: en, hand-made. Available: en

      [0:05] I run the build team at Example Maps. For two years we retried every failed test three times.
      [1:10] This talk is sponsored by Example Mattress. Use the code SAVE20.
      [2:30] We turned retries off for a month and 140 tests began to fail. We put them in quarantine.
      [4:15] 22 of them were real bugs that customers had already reported. A retry is a bug report that you chose not to read.
      [6:40] Each quarantined test got an owner and 14 days. The median build fell from 26 minutes to 17.
      [8:00] I think most teams would see the same, but I have only our own numbers.
      </outside>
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
