// Images are sent again with every request, so a transcript keeps only so many. Their files stay in the workspace.
import { type Image, imagesIn, type Message, type Part } from '../model/model.ts';
import { note } from './prompt-blocks.ts';

/** Well within Anthropic's 100 images and 32 MB a request. */
const MAX = { images: 20, chars: 22e6 };

export function withoutImages(part: Part, keep: (image: Image) => boolean = () => false): Part {
  if (part.type === 'call' || !part.images || part.images.every(keep)) return part;
  const images = part.images.filter(keep);
  const gone = note(`${part.images.length - images.length} image(s) that came with this are no longer shown.`);
  return { ...part, text: `${part.text}\n${gone}`, images: images.length ? images : undefined };
}

export type Rows = Pick<Message, 'role' | 'parts'>[];

/** The images added since the model's last message. */
export const unseenImages = (rows: Rows): Image[] =>
  imagesIn(rows.slice(rows.findLastIndex(({ role }) => role === 'assistant') + 1));

/** The oldest images, once there are too many. Half go at once, because each drop invalidates the prompt cache. */
export function surplusImages(rows: Rows): Image[] {
  const within = (images: Image[], share: number) =>
    images.length <= MAX.images * share &&
    images.reduce((chars, { base64 }) => chars + base64.length, 0) <= MAX.chars * share;
  const [all, unseen] = [imagesIn(rows), unseenImages(rows).length];
  if (within(all, 1)) return [];
  let count = 1;
  while (!within(all.slice(count), all.length - count <= unseen ? 1 : 0.5)) count++;
  return all.slice(0, count);
}
