// The only way to make markup. Whatever is put into a template is escaped, unless a template made it.
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

class Markup {
  readonly #text: string;
  constructor(text: string) {
    this.#text = text;
  }
  toString(): string {
    return this.#text;
  }
}

export type Html = Markup;
export type Content = Html | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(render).join('');
  return content || content === 0 ? String(content).replace(/[&<>"']/g, (mark) => ESCAPES[mark] ?? '') : '';
}

export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Markup(parts.map((part, index) => part + render(values[index])).join(''));

export type Params = Record<string, string | number | undefined>;

/** Every page is in one folder and every address is relative, so a proxy may serve them under any path. */
export function href(page: string, params: Params = {}): string {
  const given = Object.entries(params).flatMap(([key, value]): [string, string][] =>
    value ? [[key, String(value)]] : [],
  );
  return `./${page}${given.length ? `?${new URLSearchParams(given)}` : ''}`;
}
