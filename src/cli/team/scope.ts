// A team file's agents follow its scope when that is added, changed or taken out. Only their names change.
import type { Results } from '../../protocol/daemon-api.js';
import { codeOf, messageOf, NexusError } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import { scopeOf, withoutScope } from '../../protocol/scopes.js';
import type { CommandContext } from '../context.js';
import type { TeamEntry } from './file.js';

type Team = Results['team'];

/** The agents that were launched from the file, under the names that it now gives them. */
export async function teamInScope({ nexus, out }: CommandContext, file: string, entries: TeamEntry[]): Promise<Team> {
  const team = await nexus.calls.call('team', { file });
  const [wanted, borne] = [entries.map(({ launch }) => launch.name), team.map(({ agent }) => agent.name)];
  const vacant = wanted.filter((name) => !borne.includes(name));
  const strays = team.filter(({ agent }) => !wanted.includes(agent.name ?? ''));
  const faults: string[] = [];
  for (const name of vacant) {
    const isLike = (other: string | null): boolean => withoutScope(other ?? '') === withoutScope(name);
    const [known, another] = strays.filter(({ agent }) => isLike(agent.name));
    if (!known || another || vacant.filter(isLike).length > 1) continue;
    const { agent } = known;
    try {
      known.agent = await nexus.calls.call('rename', {
        agent: labelOf(agent),
        name: scopeOf(name) ? name : `/${name}`,
      });
      out.note(`${labelOf(agent)} is now ${labelOf(known.agent)}.`);
    } catch (error) {
      // It is still that entry's agent, so no twin is launched. A later `up` renames it.
      if (codeOf(error) === 'unreachable') known.agent = { ...agent, name };
      else faults.push(`${file}: ${labelOf(agent)} cannot become ${name}: ${messageOf(error)}`);
    }
  }
  if (faults.length > 0) throw new NexusError('bad_file', `Nothing was started.\n${faults.join('\n')}`);
  return team;
}
