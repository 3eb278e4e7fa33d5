import { join } from 'node:path';
import type { World } from './world.js';

/** Makes the world's project a git repository with one commit and an ignored `.env`, and returns a way to run git. */
export async function makeRepository(world: World) {
  const git = async (cwd: string, ...args: string[]) => {
    const { failed, stdout, stderr } = await world.run('git', args, { cwd });
    if (failed) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout;
  };
  world.write(
    join(world.home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  );
  world.write(join(world.project, '.gitignore'), '.env\nbuilt\n');
  world.write(join(world.project, '.env'), 'PORT=1');
  world.write(join(world.project, 'app/index.js'), '');
  await git(world.project, 'init');
  await git(world.project, 'add', '.');
  await git(world.project, 'commit', '-m', 'Start');
  return git;
}
