// A Claude Code that was started by hand says in its status file which conversation it has open.
import { join } from 'node:path';
import { isOneOf } from '../../shared/argv.js';
import { argumentsOf } from '../../shared/invoked.js';
import type { Sighting, Suspect } from '../../sighting.js';
import { LEAVE_THE_TERMINAL, splitClaudeArgv } from '../argv.js';
import { configDirectory, readJsonFile } from '../config.js';
import { statusFile, type Status } from '../payloads.js';
import { canResume } from '../transcripts.js';
import { unsentIn } from './input-box.js';

const BUSY_WITH: Record<string, string> = { waiting: 'an open dialog', shell: 'a background job' };

export async function sight(suspect: Suspect): Promise<Sighting | undefined> {
  const config = configDirectory(suspect);
  const status = statusOf(config, suspect);
  // An installer's link may lead to a program that is named after its version.
  const argv = argumentsOf('claude', suspect.argv) ?? (status && suspect.argv.slice(1));
  if (!argv || splitClaudeArgv(argv).some((argument) => isOneOf(argument, LEAVE_THE_TERMINAL))) return undefined;

  const doubt = doubtOf(status, suspect);
  if (doubt !== undefined || !status?.sessionId) return { argv, doubt: doubt ?? NO_STATUS };
  const conversation = (await canResume(config, status.sessionId)) ? status.sessionId : null;
  const busyWith = status.status === 'idle' ? unsentIn(suspect.screen) : (BUSY_WITH[status.status] ?? 'a turn');
  return { argv, cwd: status.cwd, conversation, busyWith };
}

const NO_STATUS = 'It has not said which conversation it is in. Answer any dialog that it shows, then try again.';

/** A file that is older than the process was left by a killed one with the same pid. */
function statusOf(config: string, { pid, startedAt }: Suspect): Status | undefined {
  const status = statusFile.safeParse(readJsonFile(join(config, 'sessions', `${pid}.json`))).data;
  return (status?.statusUpdatedAt ?? 0) >= startedAt ? status : undefined;
}

function doubtOf(status: Status | undefined, { argv, env }: Suspect): string | undefined {
  if (argv.at(-1) === '') return 'It has written its title over its arguments. Exit it, and launch it with --resume.';
  if (env.CLAUDE_CODE_SKIP_PROMPT_HISTORY)
    return 'With CLAUDE_CODE_SKIP_PROMPT_HISTORY it keeps no transcript, so a restart would lose its conversation.';
  return (
    status?.parkedJobId && 'Its conversation has moved to the background. Stop it there, and launch it with --resume.'
  );
}
