"""What few shaders use: tessellation, mesh shading, waves and ray queries. The writer imports each part on demand."""
