// What the demo's stand-in for a model does at each turn. Every word here is written in advance.

export const TRANSCRIPT = `[00:00] Last month our deploys went from eleven minutes to four.
[00:21] We tried bigger build machines first. That saved forty seconds and doubled the bill.
[01:05] Then we timed each step. Six minutes went on reinstalling packages that had not changed.
[01:48] The fix was one cache key. It took an afternoon, and we should have measured first.
`;

const POST = `We doubled our build bill to save 40 seconds.

Then we did what we should have done first, and timed each step.

Six of the eleven minutes went on reinstalling packages that had not changed. One cache key later, deploys take four.

Measure before you buy. Which step of yours has nobody timed?`;

const SKILL = `## When to use
Someone wants the one lesson of a recorded talk as a short post.

## Inputs
One transcript in the workspace.

## Steps
1. Find the costliest mistake that the speaker admits to.
2. Open with its price, give the fix, and close with a question.

## Pitfalls
Figures that the speaker never gave.

## Verification
Each figure in the post is also in the transcript.

## Side effects
None.`;

const next = (what) => `\n\n_Demo: ${what}_`;

/** `typed` is what a person sends, `press` the button that they press afterwards, and `steps` the model's answers. */
export const TURNS = [
  {
    typed: 'Turn talk.txt into a LinkedIn post',
    steps: [
      {
        calls: [
          ['load_skill', { name: 'linkedin-post' }],
          ['read_file', { path: 'talk.txt' }],
        ],
      },
      { calls: [['write_file', { path: 'post.md', content: POST }]] },
      { text: `${POST}${next('next, ask it to delete old-draft.md, and approve with /3.')}` },
    ],
  },
  {
    typed: 'Delete old-draft.md',
    press: '/3',
    steps: [
      { calls: [['delete_file', { path: 'old-draft.md' }]] },
      (result) => ({
        text: `${result.is_error ? 'I left it alone.' : 'It is deleted.'}${next('next, ask it to keep this method as a skill.')}`,
      }),
    ],
  },
  {
    typed: 'Keep that method as a skill',
    press: '/6',
    steps: [
      {
        calls: [
          [
            'propose_skill',
            { name: 'lesson-post', description: 'Use when a talk should become a post about one lesson.', body: SKILL },
          ],
        ],
      },
      {
        text: `It is staged, and does nothing until you promote it.${next('press Promote by its number, then try /skills, /usage and /exit.')}`,
      },
    ],
  },
];

export const THE_END = 'The script ends here. With an API key, `npm start` gives you a real model.';
