// How far agents may multiply without a person.
import { NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import type { Settings } from '../../protocol/settings.js';
import type { Descriptor } from '../../protocol/stored.js';
import { LaunchCount } from '../../store/launch-count.js';
import { count } from '../../text/strings.js';
import type { Daemon } from '../daemon.js';

type Cap = Exclude<keyof Settings['agents'], 'forbid' | 'max_tasks'>;

type Parts = Pick<Daemon, 'home' | 'settings' | 'events' | 'faults' | 'roster' | 'intake'>;

/** The first cap that one more agent would pass. Each figure is as it would be with that agent. */
function capPassed(figures: Record<Cap, number>, caps: Record<Cap, number>): Cap | undefined {
  return (['max_depth', 'max_descendants', 'max_launches'] as const).find((cap) => figures[cap] > caps[cap]);
}

export class Caps {
  readonly #launches: LaunchCount;
  /** What the person has been told since they last acted. An agent that keeps trying rings no more bells. */
  readonly #told = new Set<string>();

  constructor(private readonly parts: Parts) {
    this.#launches = new LaunchCount(parts.home);
    parts.events.on('typed', () => this.personActed());
  }

  personActed(): void {
    this.#told.clear();
    try {
      this.#launches.set(0);
    } catch (error) {
      this.parts.faults.report('The count of launches was not reset', error);
    }
  }

  /** Throws, and alerts the person, if this agent would be one too many. */
  check(by: Principal, { ancestors }: Descriptor): void {
    const { roster, settings, intake } = this.parts;
    const [eldest] = ancestors;
    if (eldest === undefined) return;
    // Those of every other ancestor are among the eldest's.
    const living = roster.all().filter(({ data, link }) => data.ancestors[0] === eldest && !link.atRest);
    const caps = settings.current.agents;
    const cap = capPassed(
      { max_depth: ancestors.length, max_descendants: living.length + 1, max_launches: this.#launches.value + 1 },
      caps,
    );
    if (!cap) return;

    const head = roster.get(eldest)?.label ?? 'the first agent above it';
    const [why, remedy] = {
      max_depth: [`it would be more than ${count(caps.max_depth, 'level')} below ${head}`, 'Launch it from higher up'],
      max_descendants: [`${head} has ${count(living.length, 'living descendant')}`, 'Stop one'],
      max_launches: [
        `agents have launched ${this.#launches.value} since a person last acted`,
        'A message from a person starts the count again',
      ],
    }[cap];
    const text = `${by.label} may not launch another agent: ${why}. ${remedy}, or a person can raise the setting "agents.${cap}".`;
    if (!this.#told.has(`${cap} ${eldest}`)) void intake.tellPerson({ kind: 'cap', agent: by.label, text });
    this.#told.add(`${cap} ${eldest}`);
    throw new NexusError('over_limit', text);
  }

  count({ ancestors }: Descriptor): void {
    if (ancestors.length > 0) this.#launches.set(this.#launches.value + 1);
  }
}
