// What can be found out about a client when it says hello.
import { BUILT_IN } from '../../harnesses/registry.js';
import { homeOfHost } from '../../install/build.js';
import { defaultHome } from '../../install/home.js';
import type { Request } from '../../protocol/daemon-api.js';
import type { Descriptor } from '../../protocol/stored.js';
import { pick } from '../../system/environment.js';
import type { SharedTest } from '../../system/family.js';
import type { ProcessClaim } from '../../system/own-process.js';
import { commandLine, variablesOf } from '../../system/process-details.js';
import { isSame, lineageOf, type ProcessId } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';

/** Unlike a program's token, nobody sets these on purpose. */
const RUN_MARKS = ['NEXUS_RUNTIME', 'NEXUS_SESSION_ID', 'NEXUS_LAUNCH'];

export interface Signs {
  token?: string;
  as?: 'web';
  process?: ProcessClaim;
  sessionId?: string;
  /** The runtime that its environment names. */
  runtimeId?: string;
  /** The runtime whose host its process comes from, or whose conversation its vendor's own variables name. */
  under?: string;
  /** It names no home, and yet comes from a host that this daemon does not know, which serves this one. */
  strangeHome?: string;
  /** The agent whose worktree's set-up it is part of. */
  setUpOf?: string;
  /** It is the user's alert command, which runs while they are away. */
  unattended?: boolean;
}

export function readSigns(
  home: string,
  agents: Readonly<Descriptor>[],
  { token, as, env: given = {}, process: claim }: Request<'hello'>,
  isShared: SharedTest,
): Signs {
  const running = agents.filter(({ runtime }) => runtime);
  // A vendor that strips NEXUS_HOME sends its agent's commands to the daemon of the usual home.
  const mayBeAstray = !given.NEXUS_HOME && defaultHome(given) === home;
  const settingUp = agents.filter(({ launch }) => launch?.process);
  const isMarked = RUN_MARKS.some((name) => given[name]);
  const lineage = claim && (running.length + settingUp.length > 0 || mayBeAstray || isMarked) ? lineageOf(claim) : [];
  const [above] = lineage.flatMap((each) => running.filter(({ runtime }) => isSame(each, runtime?.host)));
  const prepared = settingUp.find(({ launch }) => lineage.some((each) => isSame(each, launch?.process)));
  const env = isMarked && !above && !prepared ? withoutInherited(given, lineage, isShared) : given;
  const marks = BUILT_IN.flatMap(({ markers }) => markers.flatMap((name) => env[name] || []));
  const under = above ?? running.find(({ facts }) => facts.resumeId !== null && marks.includes(facts.resumeId));
  const commands = !under && mayBeAstray ? lineage.map(({ pid }) => commandLine(pid)) : [];
  return {
    token: token === given.NEXUS_TOKEN ? env.NEXUS_TOKEN : token,
    as,
    process: claim,
    sessionId: env.NEXUS_SESSION_ID || undefined,
    runtimeId: env.NEXUS_RUNTIME || undefined,
    under: under?.runtime?.id,
    strangeHome: commands.flatMap((command) => homeOfHost(command) ?? [])[0],
    setUpOf: prepared?.sessionId ?? env.NEXUS_LAUNCH,
    unattended: env.NEXUS_ALERT_KIND !== undefined,
  };
}

/** A server that an agent started hands that agent's variables to all who use it, and none of those is the agent. */
function withoutInherited(env: Environment, lineage: ProcessId[], isShared: SharedTest): Environment {
  const server = lineage.find(({ pid }) => isShared(commandLine(pid)));
  if (!server) return env;
  const inherited = variablesOf(server.pid);
  // One that runs with more rights, as screen may, does not show them.
  const isInherited = (name: string): boolean => inherited.length === 0 || inherited.includes(`${name}=${env[name]}`);
  if (!RUN_MARKS.some((name) => env[name] && isInherited(name))) return env;
  return pick(env, (name) => name === 'NEXUS_HOME' || !isInherited(name));
}
