// Parses YAML leniently. Every scalar stays a string until a field reads it, so `name: 007` and long ids are kept
// exactly.

import { type Document, type ErrorCode, isAlias, isScalar, type ParsedNode, parseDocument, visit } from 'yaml';
import type { PlatformDefinition } from '../chat/platform-definition.ts';
import { redact } from '../util/secrets.ts';
import { yamlLimitExceeded } from '../util/yaml.ts';
import type { SettingsProblem } from './settings.ts';

export type Node = ParsedNode;

/** Fixes typos that are invalid YAML but unambiguous: `key：value`, `key:value` and `key: platform: id`. */
function lineFixer(platforms: PlatformDefinition[]): (line: string) => string {
  // Without platforms, this matches nothing.
  const platform = `(?:${platforms.map(({ id }) => id).join('|') || '(?!)'})`;
  const tightKey = new RegExp(`^( *(?!${platform}\\b)[a-z_][\\w.-]*) *(?:： *|:(?=[^\\s/]))`, 'i');
  const addressAfterKey = new RegExp(`^(?!name:) *\\w+ *:\\s+${platform} *:\\s`, 'i');
  const spacedAddress = new RegExp(`\\b(${platform}) *:\\s+(?=[\\w-])`, 'gi');
  return (line) => {
    const fixed = line
      .replace(/^[ \u00a0\u3000]+/, (indent) => indent.replaceAll('\u00a0', ' ').replaceAll('\u3000', '  '))
      .replace(/^( *(?:-|[\w.-]+:))[\u00a0\u3000]/, '$1 ')
      .replace(tightKey, '$1: ');
    return addressAfterKey.test(fixed) ? fixed.replace(spacedAddress, '$1:') : fixed;
  };
}

function fixTypos(text: string, platforms: PlatformDefinition[]): string {
  // Tab indentation is unambiguous unless other lines are indented with spaces.
  const onlyTabs = !/^\t* +[^\s#]/m.test(text);
  const spaced = onlyTabs ? text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)) : text;
  // Text copied from a chat or a web page brings its code fence along.
  return spaced
    .replace(/^```\w* *$/gm, '# $&')
    .split('\n')
    .map(lineFixer(platforms))
    .join('\n');
}

const GENERAL_FIX = 'Check the indentation, quotes and brackets here and on the line before.';
const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'Line up keys of the same level, and put quotes around a value that holds ": ".',
  BAD_SCALAR_START: 'Put quotes around the value.',
  BAD_DQ_ESCAPE: 'Use single quotes around a value that holds a backslash.',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};

/** One configuration file, and the problems found in it so far. */
export class SettingsDocument {
  /** The text after typos are fixed, with the same lines as the file. The nodes' ranges refer to this. */
  readonly text: string;
  readonly problems: SettingsProblem[] = [];
  readonly #document: Document.Parsed;

  constructor(
    private readonly file: string,
    text: string,
    readonly platforms: PlatformDefinition[],
    readonly anyPlatform = false,
  ) {
    this.text = fixTypos(text, platforms);
    const excess = yamlLimitExceeded(this.text);
    if (excess) this.#reportAt(0, excess);
    this.#document = parseDocument(excess ? '' : this.text, {
      schema: 'failsafe',
      uniqueKeys: false,
      prettyErrors: false,
    });
    // Later errors are mostly caused by the first.
    const [error] = this.#document.errors;
    if (error) {
      const cause = error.code === 'MULTIPLE_DOCS' ? 'The file holds two documents' : error.message;
      this.#reportAt(error.pos[0], `This is not valid YAML: ${cause}. ${FIXES[error.code] ?? GENERAL_FIX}`);
    } else this.#checkAliases();
  }

  get root(): Node | undefined {
    return this.resolve(this.#document.contents);
  }

  /** Follows an alias. Returns undefined for an empty value. */
  resolve(node: Node | null | undefined): Node | undefined {
    const target = isAlias(node) ? (node.resolve(this.#document) as Node | undefined) : node;
    const empty = isScalar(target) && (target.type === 'PLAIN' ? /^(null|~)?$/i : /^\s*$/).test(String(target.value));
    return empty ? undefined : (target ?? undefined);
  }

  lineOf(node: Node): number {
    return this.#lineAt(node.range[0]);
  }

  report(node: Node, message: string): undefined {
    this.#reportAt(node.range[0], message);
  }

  #lineAt(offset: number): number {
    // An error at the very end belongs to the last line that has text.
    return this.text.slice(0, Math.min(offset, this.text.trimEnd().length)).split('\n').length;
  }

  #reportAt(offset: number, message: string): void {
    this.problems.push({ file: this.file, line: this.#lineAt(offset), message: redact(message) });
  }

  #checkAliases(): void {
    visit(this.#document, {
      Alias: (_, alias, ancestors) => {
        const target = alias.resolve(this.#document);
        if (target && !ancestors.includes(target)) return;
        this.report(alias as Node, `*${alias.source} refers to no earlier value. If it is text, put quotes around it.`);
      },
    });
  }
}
