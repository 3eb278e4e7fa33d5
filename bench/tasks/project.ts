import { join } from 'node:path';
import type * as Api from '../../src/client/index.js';
import type { TaskState } from '../../src/protocol/task.js';
import { now } from '../measure.js';
import { startNexus, type Tool } from '../tool.js';

const PATIENCE_MS = 300_000;

/** For a stand-in: it writes a file named after its task, and submits. */
export const WRITE = '[[shell echo done > "$(basename "$PWD").txt"]] [[mcp task_submit {"summary":"Done."}]]';

/** A daemon with a repository for its tasks. */
export class Project {
  constructor(
    readonly tool: Tool,
    readonly nexus: Api.Nexus,
  ) {}

  get world() {
    return this.tool.world;
  }

  async git(args: string[], options: { cwd?: string; input?: string } = {}) {
    const { failed, stdout, stderr } = await this.world.run('git', args, options);
    if (failed) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout;
  }

  /** One commit, with a hundred files to a folder. They are empty, since some disks take minutes to free the blocks. */
  async fill(files: number, harness: string, work: string) {
    const file = (path: string, text: string) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`;
    const input = [
      'commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 5\nStart\n',
      file('nexus.toml', `[work]\nharness = "${harness}"\n${work}\n`),
      ...Array.from({ length: files }, (_, index) => file(`d${Math.floor(index / 100)}/f${index}`, '')),
    ].join('');
    this.world.write(join(this.world.home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
    await this.git(['init', '--initial-branch=main']);
    await this.git(['fast-import', '--quiet'], { input });
    await this.git(['reset', '--hard', '--quiet']);
  }

  add(text: string, after: string[] = []) {
    return this.nexus.addTask(text, { cwd: this.world.project, after });
  }

  /** When the daemon reported all these tasks in that state. */
  async reported(ids: string[], state: TaskState) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for await (const { tasks } of this.nexus.calls.stream('board', { follow: true }, signal)) {
      const own = tasks.filter(({ id }) => ids.includes(id));
      if (own.filter((task) => task.state === state).length === ids.length) return now();
      const stuck = own.find((task) => task.state === 'stuck');
      if (stuck) throw new Error(`${stuck.id} is stuck: ${stuck.detail}`);
    }
    throw new Error(`${ids.join(', ')} did not become ${state}.`);
  }
}

/** `work` is the rest of its `[work]` table. */
export async function withProject<T>(
  files: number,
  work: string,
  use: (project: Project) => Promise<T>,
  harness = 'stand-in',
) {
  const tool = await startNexus();
  try {
    const project = new Project(tool, await tool.api());
    await project.fill(files, harness, work);
    return await use(project);
  } finally {
    await tool.close();
  }
}
