import type { BridgeEvent } from '../../bridge.js';
import type { Source } from '../settings.js';
import { watchFile } from '../files.js';

/** Claude takes a changed file in after a moment, and until then would still drop mail. */
const RELOAD_MS = 3000;

/** The setting that keeps mail from the model, if any, and what to do about it. */
export function obstacleIn(sources: Source[]): string | null {
  const read = sources.map((source) => ({ ...source, ...source.read() }));
  const where = ({ path }: Source): string => path ?? 'its --settings';
  const hooks = read.findLast(({ disableAllHooks }) => disableAllHooks !== undefined);
  if (hooks?.disableAllHooks)
    return `disableAllHooks in ${where(hooks)} turns off the hooks through which Nexus follows Claude Code. Take it out.`;

  // A project may be stricter than the user, and never more open.
  const ofProject = ({ scope }: Source): boolean => scope === 'project' || scope === 'local';
  const inbound = read.filter(({ crossSessionInbound }) => crossSessionInbound !== undefined);
  const binding = [inbound.findLast((source) => !ofProject(source)), ...inbound.filter(ofProject)];
  const strict = binding.find((source) => source && source.crossSessionInbound !== 'accept');
  if (!strict) return null;
  return `crossSessionInbound is "${strict.crossSessionInbound}" in ${where(strict)}, so Claude Code takes no mail. Take it out, or run the agent headless.`;
}

/** Keeps the host told of such a setting, as the files change. */
export class Obstacles {
  #cause: string | null = null;
  #lifting: NodeJS.Timeout | undefined;
  readonly #unwatch: (() => void)[];

  constructor(
    private readonly sources: Source[],
    private readonly emit: (event: BridgeEvent) => void,
  ) {
    this.#unwatch = sources.flatMap(({ path }) => (path ? watchFile(path, () => this.check()) : []));
  }

  /** Whether mail is kept out. */
  check(): boolean {
    const cause = obstacleIn(this.sources);
    clearTimeout(this.#lifting);
    if (cause !== null) this.#report(cause);
    else if (this.#cause !== null) this.#lifting = setTimeout(() => this.#report(null), RELOAD_MS);
    return this.#cause !== null;
  }

  close(): void {
    clearTimeout(this.#lifting);
    for (const unwatch of this.#unwatch) unwatch();
  }

  #report(cause: string | null): void {
    this.#cause = cause;
    this.emit({ type: 'blocked', by: 'settings', cause });
  }
}
