/** `owner/name` from that, or from a repository's web, API or clone address. */
export function repositoryName(written: string): string | undefined {
  const text = written.normalize('NFKC').trim();
  const inside = text.replace(
    /^(?:[a-z+]+:\/\/[^/]+\/|git@[^:/]+:|[\w-]+(?:\.[\w-]+)+\/)(?:(?:api\/v3\/)?repos\/)?/i,
    '',
  );
  const pattern =
    inside === text ? /^([\w-]+)\/([\w.-]+?)(?:\.git)?\/?$/ : /^([\w-]+)\/([\w.-]+?)(?:\.git)?(?:[/?#].*)?$/;
  const [, owner, name] = pattern.exec(inside) ?? [];
  return name && !/^\.+$/.test(name) ? `${owner}/${name}` : undefined;
}

/** GitHub ignores letter case in names. */
export const sameRepository = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const distinctRepositories = (names: string[]): string[] =>
  names.filter((name, at) => names.findIndex((other) => sameRepository(name, other)) === at);
