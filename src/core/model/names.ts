// A model is written `provider/model`. A bare name is Anthropic's.

/** The provider's own name for a model may hold slashes too. */
export function splitModel(name: string): { provider?: string; id: string } {
  const slash = name.indexOf('/');
  return slash < 0 ? { id: name } : { provider: name.slice(0, slash), id: name.slice(slash + 1) };
}

export const isModelName = (name: string): boolean => /^[^\s/]+(\/\S+)?$/.test(name);
