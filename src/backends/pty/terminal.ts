import type { RunningPlace } from '../../protocol/place.js';
import { listen } from '../../transport/sockets.js';
import type { Terminal } from '../backend.js';
import { Size, type Ending } from '../../protocol/terminal.js';
import { viewerSocket } from './viewer-socket.js';
import { Program } from './program.js';
import { Screen } from './screen.js';
import { ESC } from './sequences.js';
import { Viewers } from './viewers.js';

/** Joins a program, the screen that it draws and the viewers of that screen. Runs in the host. */
export async function openTerminal(running: RunningPlace, onViewed?: (stays: boolean) => void): Promise<Terminal> {
  let program: Program | undefined;
  let ending: Ending | undefined;
  const screen: Screen = new Screen(Size.parse(running.place), (output, answers) => {
    if (!viewers.show(output)) program?.answer(answers);
  });
  const viewers = new Viewers(screen, {
    type: (bytes) => program?.type(bytes),
    resize: (size) => program?.resize(size),
    viewed: (stays) => onViewed?.(stays),
  });
  const server = await listen(viewerSocket(running), (socket) => viewers.admit(socket));

  return {
    async run(command) {
      if (program) await screen.clear();
      ending = undefined;
      program = new Program(command, screen.size, (output) => screen.write(output));
      const exited = program.ended.then(async (how) => {
        ending = how;
        await screen.write('');
        return { ...how, output: screen.lastLines() };
      });
      return { pid: program.pid, exited };
    },
    pressEscape: () => Promise.resolve(program?.type(ESC)),
    look: () => Promise.resolve({ screen: screen.rows(), isViewed: viewers.any }),
    async close() {
      server.close();
      program?.hangUp();
      await viewers.dismiss(ending);
    },
  };
}
