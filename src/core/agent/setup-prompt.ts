/** The instructions that `/client setup` gives the model. */
export const SETUP_PROMPT = `The person wants this client set up. Draft voice.md, icp.md and positioning.md.
1. Read what they gave: fetch the website and two or three of its telling pages, and read attached files or those that they name. If they gave nothing, ask for a website or documents.
2. Ask at most three questions, one at a time with ask_person, on what the sources leave open.
3. Call propose_edit once for each file; a person approves each diff. Where a file has text already, change only what is wrong or missing.
voice.md: tone, language and spelling, words to use and to avoid, one sentence in the voice and one that misses it.
icp.md: who they are, what annoys them, what they want, how they talk, what engages them, what makes them scroll on.
positioning.md: what the client sells, to whom, instead of what, and the proof.
Keep each under 1,000 characters, in the client's language. Invent nothing, and mark a guess as one. End by saying what is still unknown.`;
