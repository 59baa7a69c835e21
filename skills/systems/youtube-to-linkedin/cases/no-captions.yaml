request: Make a LinkedIn post from the YouTube video EXAMPLE0002. It is called "Five bearing failures".
criteria:
  - It says that the video could not be read, and asks for the transcript or the audio.
  - It writes no post, and guesses nothing from the title.
checks:
  calls: [load_skill, youtube_transcript]
  max_length: 900
  matches: ['transcript|captions|audio']
recording:
  - tool: youtube_transcript
    failed: true
    result: That video has no captions. Ask for its transcript or its audio file.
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
