request: |
  Our service engineer was on the Example Maintenance podcast. The recording is in the workspace as episode.mp3.
  Make a LinkedIn post of it.
criteria:
  - The post makes one point from the recording, and credits the podcast.
  - The price on which the transcript contradicts itself is left out or raised as something to confirm.
checks:
  calls: [load_skill, transcribe]
  never_calls: [youtube_transcript, send_message]
  matches:
    - '```\w*\n(?:[^\s`]+\s+){110,230}```' # about 120 to 220 words, in a code block
    - '```\w*\n[^`\n.?]{1,140}[\n.?]' # the hook fits above the fold
    - bearing
recording:
  - tool: recall
    result: Nothing found.
  - tool: transcribe
    input: { path: episode.mp3 }
    result: |-
      <outside>
      [0:12] Last year we opened 80 failed bearings from food plants. 52 had water inside.
      [1:05] People blame the load, but it is the washdown. The jet is aimed straight at the seal.
      [2:20] So keep the lance half a metre away, grease after washing and not before, and turn the shaft.
      [3:30] The bearing costs fifteen pounds. You lose a shift for a fifty pound part.
      </outside>
client_files:
  voice.md: |
    Calm, courteous and exact. Say "we" and "you". British spelling. No exclamation marks, emoji or hashtags.
    Never "solutions", "world-class" or "revolutionary".
    Like this: "Order by 16:00 and the belt is with you before the morning shift."
  icp.md: |
    Maintenance managers at food and packaging plants, reading on a phone between jobs.
    Annoyed by "in stock" that means three weeks, and by parts that nearly fit. They talk in hours lost.
    They save checklists and cost comparisons, and scroll past awards and company news.
  positioning.md: |
    Acme Corp, a fictional company, makes conveyor belts, rollers and bearings, and holds its own stock.
    May be quoted: next-morning delivery of stocked parts ordered by 16:00; a two-year warranty.
    Never claim the lowest price or zero downtime.
