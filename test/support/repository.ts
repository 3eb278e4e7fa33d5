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

export type RunGit = Awaited<ReturnType<typeof makeRepository>>;

/** Commits a file, and returns the commit. */
export async function commitFile(world: World, git: RunGit, cwd: string, name: string, content = name) {
  world.write(join(cwd, name), content);
  await git(cwd, 'add', '--', name);
  await git(cwd, 'commit', '-m', `Write ${name}`);
  return git(cwd, 'rev-parse', 'HEAD');
}

/** A bare repository with one commit, which has the file `README`. */
export async function makeRemote(world: World, git: RunGit, name: string) {
  const draft = world.directory(`${name}-draft`);
  await git(draft, 'init');
  await commitFile(world, git, draft, 'README', name);
  await git(world.root, 'clone', '--bare', draft, `${name}.git`);
  return join(world.root, `${name}.git`);
}

/** Adds the submodule `lib`, and returns its remote. Git is left refusing local addresses, as it is by default. */
export async function addSubmodule(world: World, git: RunGit, cwd = world.project, name = 'lib') {
  const remote = await makeRemote(world, git, name);
  await git(cwd, '-c', 'protocol.file.allow=always', 'submodule', 'add', remote, name);
  await git(cwd, 'commit', '-m', `Add ${name}`);
  return remote;
}
