// `nexus web`. It is a bundle of its own, so that no other command loads a server.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { renderUnicodeCompact } from 'uqr';
import { Nexus } from '../client/nexus.js';
import { makePrivateDirectory } from '../install/home.js';
import { NexusError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import { SettingsFile } from '../store/settings.js';
import { findWebServer, noteWebServer, type WebServer } from '../store/web-server.js';
import { identify, isStopped, type ProcessId } from '../system/processes.js';
import type { Paint } from '../text/paint.js';
import { serveWeb } from '../web/server.js';
import type { CommandContext } from './context.js';
import { SIGNALS } from './signals.js';
import { standBy, stayKnown } from './web-service.js';

/** How often to look whether another server that is starting has opened its port. */
const STARTING_MS = 50;
/** By its number, since a theme may make the terminal's own black and white anything. A camera needs dark on light. */
const WHITE_ON_BLACK = '\x1b[38;5;231;48;5;16m';

interface WebFlags {
  port?: number;
  pair: boolean;
  service?: string;
}

export async function runWeb(context: CommandContext, { port, pair, service }: WebFlags): Promise<void> {
  const { nexus, out } = context;
  const { home, env } = nexus.calls.caller;
  if (service) await standBy(context, service);
  else makePrivateDirectory(home);
  // Only a pairing link is asked for as the person, so a service's variables never replace those of the last command.
  const asPage = new Nexus({ home, env, as: 'web' });
  const running = await otherServer(asPage);
  if (running) {
    if (isStopped(running)) {
      const next = `Wake it with "fg" in its terminal, or with "kill -CONT ${running.pid}".`;
      throw new NexusError(
        'not_possible',
        `The page's server is suspended, as by Ctrl-Z, so no link would open. ${next}`,
      );
    }
    const where = `The page is served already, on port ${running.port} by process ${running.pid}.`;
    const move = running.isService ? 'To move it, set web.port and install again with --web' : 'End that first';
    if (!pair || (port && port !== running.port))
      throw new NexusError('not_possible', `${where} ${move}, or run "nexus web" alone for a pairing link.`);
    await printLink(context);
    return out.json ? undefined : out.note(where);
  }

  const settings = new SettingsFile(home);
  if (settings.error && !pair) out.warnOnce(`some settings are not in force.\n${settings.error}`);
  // Whoever read the link may have left, and that is no reason to stop serving.
  process.stderr.on('error', () => out.divertNotes(() => undefined));
  const server = await serveWeb({
    nexus: asPage,
    port: port ?? settings.current.web.port,
    publicOrigin: () => (settings.reload(), settings.current.web.url),
    onNotice: (text) => out.note(text),
  });
  try {
    const ended = Promise.race(SIGNALS.map((signal) => once(process, signal)));
    noteWebServer(home, server.port, Boolean(service));
    if (service) stayKnown(context);
    const url = `http://127.0.0.1:${server.port}/`;
    if (pair) await printLink(context);
    else if (out.json) out.print({ url }, String);
    if (!out.json) out.note(service ? `Serving ${url}` : `Serving ${url} until Ctrl-C.`);
    await ended;
  } finally {
    server.close();
  }
  // An action that still waits for the daemon goes on there.
  await out.exit();
}

/** Undefined if this process is to serve. It refuses an agent, before any port is open. */
async function otherServer({ calls }: Nexus): Promise<WebServer | undefined> {
  while (!(await calls.call('claimWebServer', identify(process.pid) as ProcessId))) {
    const running = findWebServer(calls.caller.home);
    if (running) return running;
    await sleep(STARTING_MS);
  }
  return undefined;
}

async function printLink({ nexus, out }: CommandContext): Promise<void> {
  out.print(await nexus.pairingLink(), ({ url }, paint) => pairingLines(url, paint));
}

function pairingLines(url: string, paint: Paint): string {
  const code = renderUnicodeCompact(url, { border: 2 }).split('\n');
  const width = code[0]?.length ?? 0;
  // A code whose lines wrap cannot be read.
  const fits = (process.stdout.columns || Infinity) >= width;
  const hasColour = paint('bold', url) !== url;
  const isLocal = new URL(url).hostname === '127.0.0.1';
  return [
    ...(fits
      ? code.map((line) => (hasColour ? `${WHITE_ON_BLACK}${line}\x1b[0m` : line))
      : [`The QR code needs ${width} columns.`]),
    paint('bold', url),
    `It pairs one browser, within ${LIMITS.pairingMinutes} minutes. Run "nexus web" again for another.`,
    ...(isLocal ? ['A phone needs "tailscale serve" in front, and web.url in config.toml.'] : []),
  ].join('\n');
}
