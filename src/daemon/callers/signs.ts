// What can be found out about a client when it says hello.
import { BUILT_IN } from '../../harnesses/registry.js';
import { defaultHome } from '../../install/home.js';
import type { Request } from '../../protocol/daemon-api.js';
import type { Descriptor } from '../../protocol/stored.js';
import { commandLines, lineageOf, type ProcessId } from '../../system/processes.js';

/** As `bundleCommand` starts it. */
const HOST_COMMAND = /\/run\.cjs host (.+) r_[a-z0-9]+\s*$/;

export interface Signs {
  token?: string;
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
  { token, env = {}, process: claim }: Request<'hello'>,
): Signs {
  const running = agents.filter(({ runtime }) => runtime);
  // A vendor that strips NEXUS_HOME sends its agent's commands to the daemon of the usual home.
  const mayBeAstray = !env.NEXUS_HOME && defaultHome(env) === home;
  const settingUp = agents.filter(({ launch }) => launch?.process);
  const lineage = claim && (running.length + settingUp.length > 0 || mayBeAstray) ? lineageOf(claim) : [];
  const [above] = lineage.flatMap((each) => running.filter(({ runtime }) => isSame(each, runtime?.host)));
  const prepared = settingUp.find(({ launch }) => lineage.some((each) => isSame(each, launch?.process)));
  const marks = BUILT_IN.flatMap(({ markers }) => markers.flatMap((name) => env[name] || []));
  const under = above ?? running.find(({ facts }) => facts.resumeId !== null && marks.includes(facts.resumeId));
  const commands = !under && mayBeAstray ? commandLines(lineage.map(({ pid }) => pid)) : [];
  return {
    token,
    sessionId: env.NEXUS_SESSION_ID || undefined,
    runtimeId: env.NEXUS_RUNTIME || undefined,
    under: under?.runtime?.id,
    strangeHome: commands.flatMap((command) => HOST_COMMAND.exec(command)?.[1] ?? [])[0],
    setUpOf: prepared?.sessionId ?? env.NEXUS_LAUNCH,
    unattended: env.NEXUS_ALERT_KIND !== undefined,
  };
}

function isSame({ pid, started }: ProcessId, other: ProcessId | null | undefined): boolean {
  return other?.pid === pid && other.started === started;
}
