import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createWorld, type World } from '../world.js';

export const ACP_AGENT = join(import.meta.dirname, 'acp-agent.mjs');

export const STAND_IN_MANIFEST = `[command]
program = ${JSON.stringify(process.execPath)}
args = [${JSON.stringify(ACP_AGENT)}]
`;

export interface Seen {
  at: number;
  pid: number;
  agent: string;
  event: 'start' | 'conversation' | 'prompt' | 'approval' | 'turn_end';
  argv?: string[];
  cwd?: string;
  id?: string;
  resumed?: boolean;
  mcpServers?: { command: string; args: string[]; env: { name: string; value: string }[] }[];
  text?: string;
  primer?: string;
  allowed?: boolean;
  option?: string;
  outcome?: string;
}

/** Adds the stand-in ACP agent as the harness `stand-in`. */
export function installStandIn(world: World) {
  world.warm();
  return world.write(join(world.nexusHome, 'harnesses/stand-in.toml'), STAND_IN_MANIFEST);
}

/** A world for the current test, with a stand-in ACP agent running under each name. */
export async function worldWith(...names: string[]) {
  const world = createWorld();
  installStandIn(world);
  for (const name of names) await world.launch('--name', name, 'stand-in');
  return world;
}

/** What the world's stand-ins have logged. */
export function seen(world: World, event?: Seen['event']) {
  const file = join(world.home, 'stand-in.jsonl');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line) as Seen).filter((entry) => !event || entry.event === event);
}

/** The bodies of the mail that reached the stand-ins, turn by turn. */
export function batches(world: World) {
  const bodies = (text: string) => [...text.matchAll(/<nexus [^>]*>(.*?)<\/nexus>/gs)].map(([, body]) => body!);
  return seen(world, 'prompt').map(({ text }) => bodies(text!));
}

/** A directive that keeps a turn running until `release` is called. */
export function hold(world: World, verb: 'hold' | 'silent' = 'hold') {
  const file = join(world.directory('holds'), randomUUID());
  return { directive: `[[${verb} ${file}]]`, release: () => void world.write(file, '') };
}
