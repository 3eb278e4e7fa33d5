// The stand-in agents' own account of what they saw, in $HOME/stand-in.jsonl. Tests judge Nexus by it.
// Each line has `at` (epoch milliseconds), `pid`, `agent` (the Nexus session id) and one of these events:
//   start {argv, cwd}   conversation {id, resumed}   prompt {text}   approval {allowed}   turn_end {outcome}
// A prompt is logged before anything confirms it, and a turn's end before Nexus is told of it.
import { appendFileSync } from 'node:fs';

export function log(event, details) {
  const at = performance.timeOrigin + performance.now();
  const line = JSON.stringify({ at, pid: process.pid, agent: process.env.NEXUS_SESSION_ID, event, ...details });
  appendFileSync(`${process.env.HOME}/stand-in.jsonl`, `${line}\n`);
}
