import "../styles/base.css";
import "../styles/frame.css";
import { painted } from "../shared/painted";

// The window's frame is on screen while the rest is read.
void painted().then(() => import("./open"));
