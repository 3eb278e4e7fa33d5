// What would keep an agent from working, or from coming back, because something has moved.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { paths } from '../../install/home.js';
import type { Trouble } from '../../protocol/daemon-api.js';
import { labelOf } from '../../protocol/names.js';
import type { Descriptor } from '../../protocol/stored.js';
import { findProgram, type Environment } from '../../system/programs.js';
import { someOf } from '../../text/words.js';
import type { Catalog } from '../catalog.js';
import { Git } from '../worktrees/git.js';
import { isAstray, locate } from '../worktrees/site.js';
import { livesElsewhere, otherHomeOf } from './other-home.js';
import { absentPrograms } from './resolve-command.js';

type Found = Omit<Trouble, 'agent'> | false | undefined;

/** `env` is the caller's. */
export async function troublesOf(
  { home, catalog }: { home: string; catalog: Catalog },
  data: Readonly<Descriptor>,
  env: Environment,
): Promise<Trouble[]> {
  if (data.registered || data.launch?.worktree) return [];
  const { runtime, missingVariables } = data;
  const agent = labelOf(data);
  const restart = `Run "nexus restart ${agent}"`;
  const other = otherHomeOf(home, data);
  const found: Found[] = [
    livesElsewhere(home, data),
    runtime !== null &&
      other !== undefined && { why: `${agent} still looks for its home in ${other}.`, cure: `${restart}.` },
    runtime?.node !== undefined &&
      !existsSync(runtime.node) && { why: `${agent} runs on ${runtime.node}, which has gone.`, cure: `${restart}.` },
    missingVariables.length > 0 && {
      why: `${agent} came back without ${someOf(missingVariables)}.`,
      cure: `${restart} from a shell in its project that has ${missingVariables.length === 1 ? 'it' : 'them'}.`,
    },
    await checkDirectory(home, data, new Git('/', env)),
    checkPrograms(home, catalog, data, env),
  ];
  return found.flatMap((trouble) => (trouble ? { agent, ...trouble } : []));
}

async function checkDirectory(home: string, data: Readonly<Descriptor>, git: Git): Promise<Found> {
  const { cwd, worktree, team } = data;
  const agent = labelOf(data);
  const site = worktree && (await locate(home, worktree, git));
  if (site && isAstray(site)) return { why: `The worktree of ${agent} cannot be used: ${site.why}.`, cure: site.cure };
  const remove = `or remove the agent with "nexus rm ${agent}".`;
  if (worktree && site?.tree === null) {
    const add = quote(['git', '-C', worktree.repository, 'worktree', 'add', '-f', worktree.path, worktree.branch]);
    return {
      why: `The worktree of ${agent}, ${worktree.path}, has gone.`,
      cure: `Move it back, make it again (${add}), ${remove}`,
    };
  }
  const gone = [cwd, team?.file].find((path) => path !== undefined && !existsSync(path));
  const what = gone === cwd ? 'directory' : 'team file';
  const move = gone === cwd ? `run "nexus set ${agent} --cwd PATH", ` : '';
  return (
    gone !== undefined && {
      why: `The ${what} of ${agent}, ${gone}, has gone.`,
      cure: `Move it back, leave a link there to its new place, ${move}${remove}`,
    }
  );
}

function checkPrograms(home: string, catalog: Catalog, data: Readonly<Descriptor>, env: Environment): Found {
  const listed = catalog.list(env).find(({ id }) => id === data.harness);
  if (!listed) {
    return {
      why: `The manifest of ${data.harness} has gone, so ${labelOf(data)} cannot be started again.`,
      cure: `Put ${join(paths.manifests(home), data.harness)}.toml back, or move the agent with "nexus handoff ${labelOf(data)} HARNESS".`,
    };
  }
  if (listed.error || !listed[data.mode]) return undefined;
  const absent = absentPrograms(home, catalog.find(data.harness), data, data.shellEnv);
  const lost = absent.find((program) => !findProgram(program, env));
  return (
    lost !== undefined && {
      why: `${labelOf(data)} needs the program ${lost}, which is neither on its PATH nor on yours.`,
      cure: 'Install it again, or put it on your PATH.',
    }
  );
}
