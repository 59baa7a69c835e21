import type { Embedder } from '../search/search.ts';
import { queryTerms, termsOf } from '../search/terms.ts';

interface Options {
  embedder: Embedder | undefined;
  limit: number;
  wait?: boolean;
}

/** Best first. */
export async function searchSkills<Skill extends { name: string; description: string }>(
  skills: Skill[],
  query: string,
  { limit }: Options,
): Promise<Skill[]> {
  const terms = queryTerms(query);
  const scored = skills.map((skill) => ({
    skill,
    score: termsOf(`${skill.name} ${skill.description}`).filter((term) => terms.includes(term)).length,
  }));
  return scored
    .filter(({ score }) => score)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ skill }) => skill);
}
