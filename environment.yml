# conda env create -f environment.yml && conda activate vislib && vislib lab
name: vislib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - anywidget>=0.9
  - av>=17.1
  - imagecodecs>=2024.9
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - matplotlib-base>=3.9
  - natsort>=8
  - numba>=0.61,<0.69
  - numpy>=2
  - pillow>=11.3
  - pillow-heif>=1.1
  - scikit-image>=0.26
  - scipy>=1.14
  - sympy>=1.13
  - tifffile>=2024.9
  - tqdm>=4.66
  - typer>=0.27.3
  - pip
  - pip:
      - --editable .
