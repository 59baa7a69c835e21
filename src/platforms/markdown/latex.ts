// Simple LaTeX as plain text. No chat platform typesets it, and models write it unasked.

const pairs = (list: string) => list.split(' ').map((pair) => pair.split(':') as [string, string]);
const SYMBOLS = new Map<string, string>([
  ...pairs('alpha:α beta:β gamma:γ delta:δ epsilon:ε varepsilon:ε zeta:ζ eta:η theta:θ iota:ι kappa:κ lambda:λ mu:μ'),
  ...pairs('nu:ν xi:ξ pi:π rho:ρ sigma:σ tau:τ upsilon:υ phi:φ varphi:φ chi:χ psi:ψ omega:ω Gamma:Γ Delta:Δ Theta:Θ'),
  ...pairs('Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Phi:Φ Psi:Ψ Omega:Ω times:× cdot:· div:÷ pm:± mp:∓ ast:* approx:≈ sim:∼'),
  ...pairs('simeq:≃ equiv:≡ propto:∝ ne:≠ neq:≠ le:≤ leq:≤ leqslant:≤ ge:≥ geq:≥ geqslant:≥ lt:< gt:> ll:≪ gg:≫'),
  ...pairs('to:→ rightarrow:→ longrightarrow:→ leftarrow:← leftrightarrow:↔ Rightarrow:⇒ implies:⇒ Leftarrow:⇐ iff:⇔'),
  ...pairs('Leftrightarrow:⇔ uparrow:↑ downarrow:↓ infty:∞ sum:∑ prod:∏ int:∫ partial:∂ nabla:∇ in:∈ notin:∉ cup:∪'),
  ...pairs('cap:∩ subset:⊂ subseteq:⊆ emptyset:∅ forall:∀ exists:∃ neg:¬ land:∧ lor:∨ therefore:∴ circ:∘ degree:°'),
  ...pairs('dots:… ldots:… cdots:… prime:′ mid:| vert:| lvert:| rvert:| lfloor:⌊ rfloor:⌋ lceil:⌈ rceil:⌉ langle:⟨'),
  ...pairs('rangle:⟩ checkmark:✓ yen:¥ euro:€ pounds:£ %:% $:$ &:& #:# _:_ {:{ }:} |:‖ \\:\n'),
  ...'sin cos tan log ln exp min max lim det gcd mod'.split(' ').map((name) => [name, name] as const),
  ...['quad', 'qquad', ',', ';', ':', ' '].map((name) => [name, ' '] as const),
  ...['left', 'right', 'big', 'Big', 'displaystyle', 'limits', '!'].map((name) => [name, ''] as const),
]);
const ACCENTS = new Map(pairs('bar:\u0304 overline:\u0304 hat:\u0302 tilde:\u0303 vec:\u20d7 dot:\u0307'));
const TEXT = /^text(?:bf|it|rm|tt)?$/;
const FONT = /^(?:math(?:rm|bf|it|bb|cal|sf)|operatorname|boldsymbol|boxed)$/;
const ALIGNED = /\\(?:begin|end)\{(?:aligned|align|equation|gather|gathered|split)\*?\}/g;
const SCRIPTS = {
  '^': ['0123456789+-=()ni∘′', '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ°′'],
  _: ['0123456789+-=()nit', '₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢₜ'],
} as const;
const MAX_DEPTH = 20;

/** In brackets unless it is one number or name, so that `\frac{a+b}{2a}` keeps its meaning. */
const grouped = (text: string) =>
  /^(?:\p{Sc}?[\d.,]+%?|[\p{L}\p{M}]+|\([^()]*\))[\p{No}\p{Lm}]*$/u.test(text) ? text : `(${text})`;

function script(mark: '^' | '_', text: string): string {
  const [plain, small] = SCRIPTS[mark];
  const converted = Array.from(text.replaceAll(' ', ''), (character) => small[plain.indexOf(character)]);
  return converted.every(Boolean) ? converted.join('') : mark + grouped(text);
}

/** Undefined if it uses anything that plain text cannot show faithfully, such as a matrix. */
export function latexToText(source: string): string | undefined {
  const joined = source.replace(ALIGNED, '').replace(/\s+/g, ' ');
  const tokens = joined.match(/\\(?:[a-zA-Z]+|.)|./gu) ?? [];
  let at = 0;
  let known = true;

  function group(depth: number, prose: boolean, end?: string): string {
    let text = '';
    while (known && at < tokens.length && tokens[at] !== end) text += item(depth, prose);
    if (tokens[at++] !== end) known = false;
    return text;
  }

  function argument(depth: number, prose = false): string {
    while (tokens[at] === ' ') at++;
    return item(depth + 1, prose);
  }

  function item(depth: number, prose: boolean): string {
    const before = tokens[at - 1] ?? '';
    const token = tokens[at++];
    if (token === undefined || token === '}' || depth > MAX_DEPTH) known = false;
    if (!known || !token) return '';
    if (token === '{') return group(depth + 1, prose, '}');
    if (!prose && (token === '^' || token === '_')) return script(token, argument(depth).trim());
    if (!prose && (token === '&' || token === '~')) return ' ';
    if (token[0] !== '\\') return token;
    const name = token.slice(1);
    if (TEXT.test(name) || FONT.test(name)) return argument(depth, TEXT.test(name));
    if (ACCENTS.has(name)) {
      const base = argument(depth);
      if (base.length > 1) known = false;
      return base + ACCENTS.get(name);
    }
    if (/^[dt]?frac$/.test(name)) {
      const fraction = `${grouped(argument(depth).trim())}/${grouped(argument(depth).trim())}`;
      const touches = /^[\w/]$/.test(before) || /^[\w^(]$/.test(tokens[at] ?? '');
      return touches ? `(${fraction})` : fraction;
    }
    if (name === 'sqrt') {
      const degree = tokens[at] === '[' && ++at ? script('^', group(depth + 1, false, ']')) : '';
      return `${degree}√${grouped(argument(depth).trim())}`;
    }
    if (!SYMBOLS.has(name)) known = false;
    return SYMBOLS.get(name) ?? '';
  }

  const lines = group(0, false).replace(/ +/g, ' ').split('\n');
  const text = lines.map((line) => line.trim()).join('\n');
  return (known && text.trim()) || undefined;
}
