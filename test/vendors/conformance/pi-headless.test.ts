import { piRig } from '../rigs/pi.js';
import { manifestConformance } from './suite.js';

manifestConformance(piRig, 'headless');
