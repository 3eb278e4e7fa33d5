import { opencode2Rig } from '../rigs/opencode-2.js';
import { ptyDelivery } from './suite.js';

ptyDelivery(opencode2Rig);
