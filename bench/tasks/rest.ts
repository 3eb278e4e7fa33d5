// That the daemon does nothing while every task waits for a person.
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { listProcesses } from '../../src/system/processes.js';
import { printTable, resourcesOf, round } from '../measure.js';
import { withProject, WRITE } from './project.js';

const [IN_REVIEW, QUEUED] = [3, 100];
/** V8 collects garbage a few times, some seconds apart, after the last work. */
const SETTLE_MS = 40_000;
const WATCH_MS = 8000;

export function rest() {
  return withProject(10, 'check = "true"', async (project) => {
    const ids: string[] = [];
    while (ids.length < IN_REVIEW) ids.push((await project.add(`Task\n${WRITE}`)).id);
    for (let index = 0; index < QUEUED; index++) await project.add('Later', ids);
    await project.reported(ids, 'review');
    await delay(SETTLE_MS);
    const before = read(project.tool.daemonPid);
    await delay(WATCH_MS);
    const after = read(project.tool.daemonPid);
    printTable(`The daemon over ${WATCH_MS / 1000} s, with ${IN_REVIEW} tasks in review and ${QUEUED} queued`, {
      'CPU ms': round(after.cpuMs - before.cpuMs, 2),
      'wake-ups of its main thread': after.wakeUps - before.wakeUps,
      'children started': after.children.filter((pid) => !before.children.includes(pid)).length,
      'page faults of children that ended': after.childFaults - before.childFaults,
    });
  });
}

/** A child that came and went between two readings still adds its page faults to its parent's count. */
function read(pid: number) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  return {
    cpuMs: resourcesOf(pid).cpuMs,
    wakeUps: Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]),
    children: listProcesses().flatMap((each) => (each.parent === pid ? each.pid : [])),
    childFaults: Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[8]),
  };
}
