from dagscope_dashboard.cli import main

if __name__ == "__main__":
    main()
