// The only way to make markup. Whatever is put into a template is escaped, unless a template made it.
import { html as honoHtml } from 'hono/html';

export type Html = { readonly isEscaped: true };
export type Content = Html | string | number | false | null | undefined | readonly Content[];

/** Hono's template returns a promise only if a value is one, which `Content` rules out. */
export const html = honoHtml as (parts: TemplateStringsArray, ...values: Content[]) => Html;

export type Params = Record<string, string | number | undefined>;

/** Every page is in one folder and every address is relative, so a proxy may serve them under any path. */
export function href(page: string, params: Params = {}): string {
  const given = Object.entries(params).flatMap(([key, value]): [string, string][] =>
    value ? [[key, String(value)]] : [],
  );
  return `./${page}${given.length ? `?${new URLSearchParams(given)}` : ''}`;
}
