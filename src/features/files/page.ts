/** How many of the first lines fit in `maxChars`. */
export function linesThatFit(lines: string[], maxChars: number): number {
  let chars = 0;
  for (const [index, line] of lines.entries()) {
    chars += line.length;
    if (chars > maxChars) return index;
  }
  return lines.length;
}
