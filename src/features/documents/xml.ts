import { SaxesParser } from 'saxes';

/** Namespace prefixes are removed, since they differ between writers. A prefixed `id` attribute becomes `:id`. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

const local = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Elements named `each.name` are passed to `each.take` and then dropped, so a long sheet needs little memory. */
export function parseXml(xml: string, each?: { name: string; take(element: Element): void }): Element {
  const root: Element = { name: '', attributes: {}, children: [], text: '' };
  const open = [root];
  const top = () => open.at(-1) ?? root;
  const addText = (text: string) => {
    top().text += text;
  };
  const parser = new SaxesParser();
  parser.on('opentag', (tag) => {
    const attributes = Object.entries(tag.attributes).map(([name, value]) => [
      name.endsWith(':id') ? ':id' : local(name),
      value,
    ]);
    open.push({ name: local(tag.name), attributes: Object.fromEntries(attributes), children: [], text: '' });
  });
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', () => {
    const element = open.pop() ?? root;
    if (element.name === each?.name) each.take(element);
    // A Fallback element duplicates its sibling for older programs.
    else if (element.name !== 'Fallback') top().children.push(element);
  });
  if (xml) parser.write(xml).close();
  return root.children[0] ?? root;
}

export const child = (from: Element | undefined, ...path: string[]): Element | undefined =>
  path.reduce((element, name) => element?.children.find((one) => one.name === name), from);

export const val = (from: Element | undefined, ...path: string[]): string | undefined =>
  child(from, ...path)?.attributes.val;

/** The outermost descendants with one of these names, in order. */
export const findAll = (from: Element | undefined, ...names: string[]): Element[] =>
  from?.children.flatMap((one) => (names.includes(one.name) ? [one] : findAll(one, ...names))) ?? [];

export const isOn = (value: string | undefined): boolean => value === '1' || value === 'true';
