// The two kinds of block that the prompt gives a meaning. No text inside or beside one can open or close another.

export const escapePromptTags = (text: string): string => text.replace(/<(?=\s*(?:\/\s*)?(?:note|outside)\b)/gi, '‹');

export const note = (text: string): string => `<note>${escapePromptTags(text)}</note>`;

export const outside = (text: string): string =>
  `<outside>\n${text.replace(/<(?=\s*\/\s*outside\b)/gi, '‹')}\n</outside>`;
