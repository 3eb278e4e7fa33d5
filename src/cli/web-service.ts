// `nexus web` under systemd or launchd. They start it again after any exit but 0.
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { paths } from '../install/home.js';
import { findWebServer } from '../store/web-server.js';
import type { CommandContext } from './context.js';
import { exitCodeAt, SIGNALS } from './signals.js';

/** Neither the end of another's process nor the move of a directory above ours comes as an event. */
const LOOK_MS = 1000;

/** Resolves once no other process serves the page. It asks no daemon meanwhile, so one that was stopped stays so. */
export async function standBy(context: CommandContext, file: string): Promise<void> {
  const { home } = context.nexus.calls.caller;
  for (const signal of SIGNALS) process.once(signal, () => process.exit(exitCodeAt(signal)));
  // An uninstall that could not reach the manager must still close the port.
  exitWithout(context, file, 0);
  exitWithout(context, home, 0);
  const other = findWebServer(home);
  if (other) context.out.note(`Process ${other.pid} serves the page. This takes over when that ends.`);
  while (findWebServer(home)) await delay(LOOK_MS);
  // Before the next step makes it anew.
  if (!existsSync(home)) process.exit(0);
}

/** In a home that was deleted and made again, no command would find this server. The next one says where it is. */
export function stayKnown(context: CommandContext): void {
  exitWithout(context, paths.webServer(context.nexus.calls.caller.home), 1);
}

function exitWithout({ out }: CommandContext, path: string, exitCode: number): void {
  const look = (): void => {
    if (existsSync(path)) return;
    out.note(`${path} has gone, so the page is no longer served.`);
    process.exit(exitCode);
  };
  look();
  setInterval(look, LOOK_MS).unref();
}
