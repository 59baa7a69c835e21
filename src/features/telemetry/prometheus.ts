// In-memory counters and histograms, and the Prometheus text format.

type Labels = Record<string, string>;
export type Sample = [labels: Labels, value: number, suffix?: string];

export interface Family {
  name: string;
  type: 'counter' | 'gauge' | 'histogram';
  help: string;
  samples: Sample[];
}

const BUCKET_SECONDS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, Number.POSITIVE_INFINITY];

export class Metric {
  readonly #samples = new Map<string, Sample>();

  add(labels: Labels, value = 1, suffix = ''): void {
    const key = suffix + JSON.stringify(labels);
    const sample = this.#samples.get(key) ?? [labels, 0, suffix];
    sample[1] += value;
    this.#samples.set(key, sample);
  }

  /** For a histogram. */
  observe(labels: Labels, seconds: number): void {
    for (const most of BUCKET_SECONDS)
      this.add({ ...labels, le: Number.isFinite(most) ? String(most) : '+Inf' }, Number(seconds <= most), '_bucket');
    this.add(labels, seconds, '_sum');
    this.add(labels, 1, '_count');
  }

  /** Summed over the labels in `without`. */
  samples(without: string[] = []): Sample[] {
    const merged = new Metric();
    for (const [labels, value, suffix] of this.#samples.values())
      merged.add(Object.fromEntries(Object.entries(labels).filter(([name]) => !without.includes(name))), value, suffix);
    return [...merged.#samples.values()];
  }
}

const escaped = (value: string): string => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');

export function formatMetrics(families: Family[]): string {
  const lines = families.flatMap(({ name, type, help, samples }) => [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
    ...samples.map(([labels, value, suffix = '']) => {
      const pairs = Object.entries(labels).map(([key, text]) => `${key}="${escaped(text)}"`);
      return `${name}${suffix}${pairs.length ? `{${pairs.join(',')}}` : ''} ${value}`;
    }),
  ]);
  return `${lines.join('\n')}\n`;
}
