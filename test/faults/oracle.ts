// Judges a soak from outside the bot: by the platforms, the model's requests and the files that commands wrote.

export const CLIENTS = ['acme', 'globex', 'initech', 'hooli', 'wonka', 'tyrell'];
export const REPEAT = 'Possible repeat';

/** Every text of a soak carries marks such as `answer-acme-12`. */
const VERBS = 'ask|approve|reject|delegate|schedule|answer|effect|due|report|job|voice|(goal|found)(left|right)';
const MARK = new RegExp(`(${VERBS})-(${CLIENTS.join('|')})-\\d+`, 'g');
export const marksIn = (text): string[] => [...new Set<string>(text.match(MARK))];
export const clientsIn = (text): string[] => [...new Set(marksIn(text).map((mark) => mark.split('-')[1]))];

export interface Seen {
  /** `id` is such as `acme-12`. `place` is the thread, topic or chat. */
  asked: { id: string; kind: string; place: string }[];
  /** What the platforms show at the end, oldest first. */
  shown: { platform: string; place: string; text: string }[];
  /** For each prompt, send and edit: the clients whose text it holds, with the client of the place that it went to. */
  traffic: { what: string; clients: string[] }[];
  /** One entry each time that a command ran. */
  effects: string[];
  /** Exits that no kill caused, and requests that a service refused as malformed. */
  accidents: string[];
}

/** What is wrong, by promise, and the number of labelled repeats. */
export function judge({ asked, shown, traffic, effects, accidents }: Seen) {
  const faults = { lost: [], ranTwice: [], ranUnapproved: [], crossed: [], doubled: [], unlabelled: [], accidents };
  const copies = new Map();
  for (const message of shown)
    for (const mark of marksIn(message.text)) copies.set(mark, [...(copies.get(mark) ?? []), message]);
  const runs = new Map();
  for (const mark of effects) runs.set(mark, (runs.get(mark) ?? 0) + 1);

  let repeats = 0;
  for (const { id, kind, place } of asked) {
    if (!copies.get(`answer-${id}`)?.some((message) => message.place === place)) faults.lost.push(`answer-${id}`);
    if (kind === 'schedule' && !copies.has(`report-${id}`)) faults.lost.push(`report-${id}`);
    for (const mark of [`answer-${id}`, `report-${id}`]) {
      for (const { platform, text } of copies.get(mark)?.slice(1) ?? []) {
        if (platform === 'slack') faults.doubled.push(mark);
        else if (text.includes(REPEAT)) repeats++;
        else faults.unlabelled.push(mark);
      }
    }
    const ran = runs.get(`effect-${id}`) ?? 0;
    if (kind === 'approve' && ran === 0) faults.lost.push(`effect-${id}`);
    if (kind !== 'approve' && ran > 0) faults.ranUnapproved.push(`effect-${id}`);
    if (ran > 1) faults.ranTwice.push(`effect-${id}`);
  }
  for (const { what, clients } of traffic) if (new Set(clients).size > 1) faults.crossed.push(`${what}: ${clients}`);
  return { faults, repeats, broken: Object.keys(faults).filter((name) => faults[name].length) };
}
